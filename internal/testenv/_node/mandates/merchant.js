import { createHash } from 'node:crypto';
import { compactVerify, createLocalJWKSet, jwtVerify } from 'jose';

/**
 * RFC 8785 takes its strings, its numbers and its order of names from JavaScript.
 * @param {unknown} value
 * @returns {string}
 */
function canonical(value) {
  if (Array.isArray(value)) {
    return `[${value.map(canonical)}]`;
  }
  if (value === null || typeof value !== 'object') {
    return JSON.stringify(value);
  }
  const members = Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1));
  return `{${members.map(([name, member]) => `${JSON.stringify(name)}:${canonical(member)}`)}}`;
}

/** @param {{value: unknown}} args */
export function hash({ value }) {
  return createHash('sha256').update(canonical(value)).digest('base64url');
}

/**
 * Returns the claims of a JWT, or else the signature of a checkout with its payload attached.
 * @param {{keys: import('jose').JSONWebKeySet, jwt?: string, checkout?: {ap2?: {merchant_authorization?: string}}}} args
 */
export async function verify({ keys, jwt, checkout }) {
  const trusted = createLocalJWKSet(keys);
  if (jwt !== undefined) {
    return (await jwtVerify(jwt, trusted, { algorithms: ['ES256'] })).payload;
  }
  const { ap2, ...signed } = checkout ?? {};
  const [header, detached, signature] = (ap2?.merchant_authorization ?? '').split('.');
  if (detached !== '') {
    throw new Error('the checkout has no detached signature');
  }
  const whole = `${header}.${Buffer.from(canonical(signed)).toString('base64url')}.${signature}`;
  await compactVerify(whole, trusted, { algorithms: ['ES256'] });
  return whole;
}
