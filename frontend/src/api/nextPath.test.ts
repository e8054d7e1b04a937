import { expect, test } from "vitest";
import { loginPath, nextPath } from "./nextPath";

test("logging in leads back to the very page that asked for it", () => {
  const login = new URL(
    loginPath({ pathname: "/runs/7", search: "?state=failed&item=3" }),
    "http://studio.test",
  );
  expect(nextPath(login.searchParams.get("next"))).toBe("/runs/7?state=failed&item=3");
});

test.each([null, "", "https://other.test/", "//other.test", "/\\other.test", "/\t/other.test"])(
  "logging in never leaves the site for %j",
  (next) => {
    expect(nextPath(next)).toBe("/");
  },
);
