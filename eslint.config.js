import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  {
    languageOptions: { globals: { ...globals.browser, Plotly: "readonly" } },
    rules: {
      eqeqeq: "error",
      "prefer-const": "error",
      "no-restricted-syntax": [
        "error",
        {
          selector: "AssignmentExpression[left.property.name=/^on[a-z]+$/] > ArrowFunctionExpression > LogicalExpression.body",
          message: "An on… handler that returns false cancels its event. Give it a block body.",
        },
      ],
    },
  },
];
