import { httpbis } from 'http-message-signatures';
import { parseDictionary, serializeDictionary } from 'structured-headers';
import { checkContentDigest } from './digest.js';
import { verifyingKey } from './keys.js';

/** @typedef {import('http-message-signatures').Request | import('http-message-signatures').Response} Message */

/**
 * Throws unless the digest holds, one of the keys has signed the message, and
 * every signature by those keys is good.
 * @param {object} args
 * @param {{keys: import('./keys.js').Jwk[]}} args.jwks
 * @param {Message} args.message with field names in lower case
 * @param {string} args.body in base64
 * @param {string[]} args.required the components that a signature must cover
 */
export async function verify({ jwks, message, body, required }) {
  checkContentDigest(field(message, 'content-digest'), Buffer.from(body, 'base64'));

  /** @type {import('http-message-signatures').VerifyConfig} */
  const config = {
    requiredFields: required,
    async keyLookup({ keyid }) {
      const jwk = keyid && jwks.keys.find(({ kid }) => kid === keyid);
      return jwk ? verifyingKey(jwk) : null;
    },
  };

  // Given several signatures the library reports only on the last, so it gets
  // them one at a time. It answers null for one whose key is unknown.
  let signed = false;
  for (const [label, input] of parseDictionary(field(message, 'signature-input'))) {
    const headers = { ...message.headers, 'signature-input': serializeDictionary(new Map([[label, input]])) };
    // The branches are the same call; its types have no overload for the union.
    const good = await ('status' in message
      ? httpbis.verifyMessage(config, { ...message, headers })
      : httpbis.verifyMessage(config, { ...message, headers }));
    if (good === false) {
      throw new Error(`signature ${label} does not match the message`);
    }
    signed ||= good === true;
  }
  if (!signed) {
    throw new Error('no signature by a known key');
  }
}

/**
 * @param {Message} message
 * @param {string} name
 */
function field({ headers }, name) {
  return [headers[name] ?? []].flat().join(', ');
}
