import { createInterface } from 'node:readline';

/**
 * Answers each line of standard input, a command in JSON, by one line: {result}, or
 * {error} if it threw.
 * @template Command
 * @param {(command: Command) => unknown} run
 */
export async function serve(run) {
  for await (const line of createInterface({ input: process.stdin })) {
    try {
      console.log(JSON.stringify({ result: await run(JSON.parse(line)) }));
    } catch (error) {
      console.log(JSON.stringify({ error: String(error) }));
    }
  }
}
