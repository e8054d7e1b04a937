import { gzipSync } from "node:zlib";
import react from "@vitejs/plugin-react";
import { defineConfig, type Plugin } from "vite";

/** The server sends `name.gz` in place of `name` to a browser that takes gzip, and compresses nothing itself. */
const gzipped: Plugin = {
  name: "gzipped",
  async writeBundle({ dir }, bundle) {
    for (const name of Object.keys(bundle).filter((name) => /\.(js|css)$/.test(name))) {
      const content = await this.fs.readFile(`${dir}/${name}`);
      await this.fs.writeFile(`${dir}/${name}.gz`, gzipSync(content, { level: 9 }));
    }
  },
};

export default defineConfig({
  base: "/static/",
  plugins: [react(), gzipped],
  build: { outDir: "../studio/web", emptyOutDir: true, chunkSizeWarningLimit: 900 },
});
