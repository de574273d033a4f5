// Signs and verifies HTTP messages (RFC 9421).

import { serve } from '../serve.js';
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

await serve(run);
