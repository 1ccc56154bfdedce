// ESLint's recommended rules, for a Node.js script.
const js = require("@eslint/js");

module.exports = [
  js.configs.recommended,
  { languageOptions: { sourceType: "commonjs", globals: { console: "readonly" } } },
];
