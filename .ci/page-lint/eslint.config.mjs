const BROWSER = `window document location history addEventListener devicePixelRatio atob Blob Response Path2D
  DecompressionStream TextDecoder ResizeObserver URLSearchParams requestAnimationFrame setTimeout setInterval
  clearInterval`;
const RULES = `no-undef no-unused-vars no-redeclare no-const-assign no-dupe-keys no-dupe-class-members no-unreachable
  no-self-assign no-constant-condition no-eval no-implied-eval no-var prefer-const eqeqeq no-nested-ternary`;
// Users' names must never be parsed as markup.
const MARKUP = ["innerHTML", "outerHTML", "insertAdjacentHTML"];

export default [
  {
    files: ["src/fogcast/render/page/*.js"],
    languageOptions: {
      sourceType: "script",
      globals: Object.fromEntries(BROWSER.split(/\s+/).map((name) => [name, "readonly"])),
    },
    rules: {
      ...Object.fromEntries(RULES.split(/\s+/).map((rule) => [rule, "error"])),
      "no-restricted-properties": ["error", ...MARKUP.map((property) => ({ property }))],
      // The same limits as for the Python.
      "max-len": ["error", 120],
      "max-lines": ["error", 250],
    },
  },
];
