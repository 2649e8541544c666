const BROWSER = `window document location history addEventListener devicePixelRatio atob Blob Response DecompressionStream
  TextDecoder Path2D ResizeObserver URLSearchParams requestAnimationFrame setTimeout setInterval clearInterval`;
const RULES = `no-undef no-unused-vars no-redeclare no-const-assign no-dupe-keys no-dupe-class-members no-unreachable
  no-self-assign no-constant-condition no-eval no-implied-eval no-var prefer-const eqeqeq`;

export default [
  {
    files: ["src/fogcast/render/page/*.js"],
    languageOptions: {
      sourceType: "script",
      globals: Object.fromEntries(BROWSER.split(/\s+/).map((name) => [name, "readonly"])),
    },
    rules: {
      ...Object.fromEntries(RULES.split(/\s+/).map((rule) => [rule, "error"])),
      // Users' names must never be parsed as markup.
      "no-restricted-properties": ["error", ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property }))],
    },
  },
];
