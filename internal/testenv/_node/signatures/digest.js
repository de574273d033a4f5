// Content-Digest (RFC 9530), which the signature library leaves to its callers.

import { createHash } from 'node:crypto';
import { parseDictionary } from 'structured-headers';

/** @param {Buffer} body */
export function contentDigest(body) {
  return `sha-256=:${createHash('sha256').update(body).digest('base64')}:`;
}

/**
 * Throws unless every digest in the field is that of the body.
 * @param {string} field
 * @param {Buffer} body
 */
export function checkContentDigest(field, body) {
  const digests = parseDictionary(field);
  if (digests.size === 0 && body.length > 0) {
    throw new Error('the body has no Content-Digest');
  }
  for (const [algorithm, [digest]] of digests) {
    if (algorithm !== 'sha-256' && algorithm !== 'sha-512') {
      throw new Error(`Content-Digest uses the unsupported algorithm ${algorithm}`);
    }
    const actual = createHash(algorithm.replace('-', '')).update(body).digest();
    if (!(digest instanceof ArrayBuffer) || !actual.equals(Buffer.from(digest))) {
      throw new Error('Content-Digest does not match the body');
    }
  }
}
