// The bundler gives a dynamic import of a CommonJS package no named exports, so it is loaded through this file.
export { isMap, isScalar, parse, parseDocument } from 'yaml';
