import { createElement } from "react";
import { renderToStaticMarkup } from "react-dom/server";
import { expect, test } from "vitest";
import Markdown from "./Markdown";

function html(text: string, marks?: "outline"): string {
  const whole = renderToStaticMarkup(createElement(Markdown, { text, marks }));
  return whole.replace(/ (class|tabindex)="[^"]*"/g, "").slice("<div>".length, -"</div>".length);
}

test.each([
  "2*3*4 and x**2 + y**2 and (a)*(b)*(c)",
  "card ****1234****",
  "src/**/*.py, tests/*.py and *.* /* all */",
  "__init__ calls snake_case_name",
  "[Note]: urgent",
  "5 * 3 * 2, #1 in C#",
])("%s stays as it is written", (text) => {
  expect([html(text), html(text, "outline")]).toEqual([`<p>${text}</p>`, `<p>${text}</p>`]);
});

test("emphasis, line breaks and a list's own numbers are kept", () => {
  expect(html("**Total:** *5*.\n这是**重点**啊\n\n3. a\n7. ***b***")).toBe(
    '<p><strong>Total:</strong> <em>5</em>.\n这是<strong>重点</strong>啊</p><ol><li value="3">a</li><li value="7"><em><strong>b</strong></em></li></ol>',
  );
});

test("only a link to the web or to a mailbox is one, and no tag or picture takes effect", () => {
  const text =
    "[a](javascript:alert(1)) [b](/api/runs/) [c](data:text/html,x) <JavaScript:d> ![e](https://x.test/e.png) <img src=f>";
  expect(html(text)).toBe("<p>a b c JavaScript:d <span>[Picture: e]</span> &lt;img src=f&gt;</p>");
  expect(html("[a](https://x.test/)")).toContain(
    'href="https://x.test/" title="https://x.test/" target="_blank" rel="noopener noreferrer"',
  );
});

test("no cell is lost from a row that has more than its header", () => {
  const table = "| A | B |\n| --- | --- |\n| 1 | 2 | 3 |";
  expect(html(`${table}\n\nEnd`)).toBe(`<pre>${table}</pre><p>End</p>`);
  expect(html(table.replace("3", ""))).toContain("<td>2</td>");
});

test("a document has its headings and tables picked out, and everything else stays as written", () => {
  const lines = [
    "# Order",
    "3. C:\\*.txt &amp; [a](b)",
    "  | no table |",
    "",
    "| A | B\\|C |",
    "| --- | --- |",
    "| - | 1<br>2 |",
  ];
  expect(html(lines.join("\n"), "outline")).toBe(
    "<h1>Order</h1><p>3. C:\\*.txt &amp;amp; [a](b)\n  | no table |</p><div><table><thead><tr><th>A</th><th>B|C</th></tr></thead><tbody><tr><td>-</td><td>1\n2</td></tr></tbody></table></div>",
  );
});
