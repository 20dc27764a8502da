import { fileURLToPath } from "node:url";
import javascript from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import typescript from "typescript-eslint";

export default defineConfig(
  globalIgnores(["**/dist", "**/generated", "**/*.d.ts"]),
  javascript.configs.recommended,
  { languageOptions: { globals: { AbortController: false, AbortSignal: false, URL: false } } },
  // The type checker knows the browser's names.
  { files: ["clients/console/**"], rules: { "no-undef": "off" } },
  {
    files: ["**/*.{ts,mts}"],
    ignores: ["clients/console/**"],
    extends: [typescript.configs.strictTypeChecked],
    languageOptions: {
      parserOptions: {
        project: "tsconfig*.json",
        tsconfigRootDir: fileURLToPath(new URL(".", import.meta.url)),
      },
    },
    rules: {
      "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
      "@typescript-eslint/no-confusing-void-expression": ["error", { ignoreArrowShorthand: true }],
      // An abort's reason is passed on as it is, as Node's own functions do.
      "@typescript-eslint/prefer-promise-reject-errors": "off",
    },
  },
);
