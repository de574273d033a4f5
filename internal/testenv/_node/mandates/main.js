// Makes AP2's mandates with @sd-jwt/core, and verifies a merchant's signatures with jose.

import { serve } from '../serve.js';
import { newKey } from '../signatures/keys.js';
import { hash, verify } from './merchant.js';
import { importKey, issue, present } from './wallet.js';

const operations = { newKey, importKey, issue, present, hash, verify };

await serve((/** @type {{op: keyof typeof operations, args: never}} */ { op, args }) => operations[op](args));
