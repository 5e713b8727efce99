import js from '@eslint/js';
import globals from 'globals';

export default [
  {ignores: ['build*/']},
  js.configs.recommended,
  {
    rules: {
      'complexity': ['error', 15],
      'eqeqeq': 'error',
      'max-len': ['error', {code: 120}],
      'max-lines': ['error', 500],
      'no-eval': 'error',
      'no-shadow': 'error',
      'no-var': 'error',
      'prefer-const': 'error',
    },
  },
  {
    files: ['viewer/**'],
    languageOptions: {globals: globals.browser},
    rules: {
      'no-restricted-properties': ['error', ...['innerHTML', 'outerHTML', 'insertAdjacentHTML'].map((property) => (
        {property, message: 'Names from a profile must stay text: use elements.js.'}))],
    },
  },
  // The tests run in Node and hand functions to the browser.
  {files: ['bench/**', 'tests/**'], languageOptions: {globals: {...globals.node, ...globals.browser}}},
];
