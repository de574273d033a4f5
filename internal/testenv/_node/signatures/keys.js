import { createPrivateKey, createPublicKey, generateKeyPairSync, randomUUID } from 'node:crypto';
import { createSigner, createVerifier } from 'http-message-signatures';

/** @typedef {import('node:crypto').JsonWebKey & {kid: string}} Jwk */

// JOSE and RFC 9421 have different names for the same algorithms.
const algorithms = [
  { jose: 'ES256', curve: 'P-256', http: 'ecdsa-p256-sha256' },
  { jose: 'ES384', curve: 'P-384', http: 'ecdsa-p384-sha384' },
  { jose: 'EdDSA', curve: 'Ed25519', http: 'ed25519' },
];

/** @param {{alg: string}} args */
export function newKey({ alg }) {
  const curve = algorithms.find(({ jose }) => jose === alg)?.curve;
  if (!curve) {
    throw new Error(`unsupported algorithm ${alg}`);
  }
  const pair = curve === 'Ed25519' ? generateKeyPairSync('ed25519') : generateKeyPairSync('ec', { namedCurve: curve });
  const kid = randomUUID();
  return {
    id: kid,
    publicJwk: { ...pair.publicKey.export({ format: 'jwk' }), kid, alg, use: 'sig' },
    privateJwk: { ...pair.privateKey.export({ format: 'jwk' }), kid },
  };
}

/**
 * @param {Jwk} jwk
 * @param {string} keyid
 */
export function signingKey(jwk, keyid) {
  return createSigner(createPrivateKey({ key: jwk, format: 'jwk' }), algorithmOf(jwk), keyid);
}

/**
 * @param {Jwk} jwk
 * @returns {import('http-message-signatures').VerifyingKey}
 */
export function verifyingKey(jwk) {
  const algorithm = algorithmOf(jwk);
  return { algs: [algorithm], verify: createVerifier(createPublicKey({ key: jwk, format: 'jwk' }), algorithm) };
}

/** @param {Jwk} jwk */
function algorithmOf(jwk) {
  const algorithm = algorithms.find(({ curve }) => curve === jwk.crv);
  if (!algorithm) {
    throw new Error(`key ${jwk.kid} is on the unsupported curve ${jwk.crv}`);
  }
  return algorithm.http;
}
