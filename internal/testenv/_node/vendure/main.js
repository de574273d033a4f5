// Runs an empty Vendure in memory, prints its port as a line of JSON, and exits
// when its standard input closes. The arguments are the administrator's name
// and password.

import { bootstrap, dummyPaymentHandler } from '@vendure/core';

if (process.env.VENDURE_DISABLE_TELEMETRY !== 'true') {
  throw new Error('set VENDURE_DISABLE_TELEMETRY=true, or Vendure reports to its makers');
}
const [identifier, password] = process.argv.slice(2);
if (!identifier || !password) {
  throw new Error('usage: main.js USERNAME PASSWORD');
}

process.stdin.on('end', () => process.exit()).resume();

const ignore = () => {};

const app = await bootstrap({
  apiOptions: { hostname: '127.0.0.1', port: 0 },
  authOptions: {
    tokenMethod: ['bearer', 'cookie'],
    superadminCredentials: { identifier, password },
  },
  dbConnectionOptions: { type: 'sqljs', synchronize: true },
  paymentOptions: { paymentMethodHandlers: [dummyPaymentHandler] },
  // Vendure's own logger writes to standard output, which is the parent's. Its
  // warnings are advice for production.
  logger: { error: console.error, warn: ignore, info: ignore, verbose: ignore, debug: ignore },
});

/** @type {import('node:net').AddressInfo} */
const { port } = app.getHttpServer().address();
console.log(JSON.stringify({ port }));
