import { createHash, createPrivateKey, createPublicKey, randomBytes, sign } from 'node:crypto';
import { SDJwtInstance } from '@sd-jwt/core';
import { calculateJwkThumbprint } from 'jose';

/** @typedef {import('../signatures/keys.js').Jwk} Jwk */

/** @type {Record<string, {alg: string, digest: string | null}>} */
const curves = {
  'P-256': { alg: 'ES256', digest: 'sha256' },
  'P-384': { alg: 'ES384', digest: 'sha384' },
  Ed25519: { alg: 'EdDSA', digest: null },
};

/**
 * @param {Jwk} jwk
 * @param {'sha-256' | 'sha-384' | 'sha-512'} [hashAlg]
 */
function signingWith(jwk, hashAlg) {
  const curve = curves[jwk.crv ?? ''];
  if (!curve) {
    throw new Error(`unsupported curve ${jwk.crv}`);
  }
  const key = createPrivateKey({ key: jwk, format: 'jwk' });
  /** @param {string} data */
  const signer = (data) => sign(curve.digest, Buffer.from(data), { key, dsaEncoding: 'ieee-p1363' }).toString('base64url');
  return new SDJwtInstance({
    signer,
    signAlg: curve.alg,
    kbSigner: signer,
    kbSignAlg: curve.alg,
    hashAlg,
    hasher: (data, alg) => createHash(alg.replace('-', '')).update(typeof data === 'string' ? data : Buffer.from(data)).digest(),
    saltGenerator: (length) => randomBytes(length).toString('base64url'),
  });
}

/** @param {{pkcs8: string}} args */
export async function importKey({ pkcs8 }) {
  const key = createPrivateKey({ key: Buffer.from(pkcs8, 'base64'), format: 'der', type: 'pkcs8' });
  const publicKey = createPublicKey(key);
  const kid = await calculateJwkThumbprint(publicKey);
  return { id: kid, publicJwk: { ...publicKey.export({ format: 'jwk' }), kid }, privateJwk: { ...key.export({ format: 'jwk' }), kid } };
}

/** @param {{key: Jwk, kid?: string, typ: string, claims: Record<string, unknown>, frame?: {}, hashAlg?: 'sha-256' | 'sha-384' | 'sha-512'}} args */
export function issue({ key, kid, typ, claims, frame, hashAlg }) {
  return signingWith(key, hashAlg).issue(claims, frame, { header: { typ, kid } });
}

/** @param {{key: Jwk, token: string, claims: import('@sd-jwt/core').KBOptions['payload']}} args */
export function present({ key, token, claims }) {
  return signingWith(key).present(token, undefined, { kb: { payload: claims } });
}
