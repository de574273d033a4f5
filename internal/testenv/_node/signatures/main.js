// Signs and verifies HTTP messages (RFC 9421). Each line of standard input is a
// Command in JSON, answered by one line: {result}, or {error} if it threw.

import { createInterface } from 'node:readline';
import { newKey } from './keys.js';
import { sign } from './sign.js';
import { verify } from './verify.js';

/**
 * @typedef {{op: 'newKey', args: Parameters<typeof newKey>[0]}
 *   | {op: 'sign', args: Parameters<typeof sign>[0]}
 *   | {op: 'verify', args: Parameters<typeof verify>[0]}} Command
 */

/** @param {Command} command */
function run(command) {
  switch (command.op) {
    case 'newKey':
      return newKey(command.args);
    case 'sign':
      return sign(command.args);
    case 'verify':
      return verify(command.args);
    default:
      throw new Error('unknown command');
  }
}

for await (const line of createInterface({ input: process.stdin })) {
  try {
    console.log(JSON.stringify({ result: await run(JSON.parse(line)) }));
  } catch (error) {
    console.log(JSON.stringify({ error: String(error) }));
  }
}
