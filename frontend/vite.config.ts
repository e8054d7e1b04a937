import { gzipSync } from "node:zlib";
import { gzipAsync } from "@gfx/zopfli";
import react from "@vitejs/plugin-react";
import { defineConfig, type Plugin } from "vite";

/** The server sends `name.gz` in place of `name` to a browser that takes gzip, and compresses nothing itself. */
const gzipped: Plugin = {
  name: "gzipped",
  async writeBundle({ dir }, bundle) {
    for (const name of Object.keys(bundle).filter((name) => /\.(js|css)$/.test(name))) {
      const content = await this.fs.readFile(`${dir}/${name}`);
      // Zopfli writes ordinary gzip, about 3.5% smaller than zlib's best, but is slow. So only large scripts get it.
      const isLarge = name.endsWith(".js") && content.length > 1_000;
      const packed = isLarge
        ? await gzipAsync(content, { numiterations: 3 })
        : gzipSync(content, { level: 9 });
      await this.fs.writeFile(`${dir}/${name}.gz`, packed);
    }
  },
};

/**
 * Small modules that many pages share. Each in a file of its own, they take three times the requests, and more bytes.
 * The editor is nearest to the budget, so what it does not need at first stays out.
 */
const BASICS = [
  /node_modules\/(lucide-react|zustand|@tanstack|@mantine\/hooks)\/(?!.*(queriesObserver|useQueries|use-(pagination|throttled|intersection|interval|mutation-observer)))/,
  /@mantine\/core\/esm\/components\/(Anchor|InputBase|Kbd|TextInput)\//,
  /src\/(api\/(connections|flows|reports|runs|trials|useAction)\.|ui\/(KindIcon|OnDemand|StatusBadge)|execution\/(progress|view|waits)\.ts)/,
  /src\/.*\/(FileDrop|IconButton|ShareButton|estimates|notify|saveText|useDeletion|useImport)\.tsx?$/,
];

export default defineConfig({
  base: "/static/",
  plugins: [react(), gzipped],
  // React Flow brings this along for React 18. React 19 has its own.
  resolve: { alias: { "react-compiler-runtime": "react/compiler-runtime" } },
  build: {
    outDir: "../studio/web",
    emptyOutDir: true,
    chunkSizeWarningLimit: 900,
    license: { fileName: "licenses.md" },
    modulePreload: { polyfill: false },
    rolldownOptions: {
      output: {
        codeSplitting: {
          groups: [
            { name: "index", tags: ["$initial"] },
            { name: "basics", minShareCount: 2, test: (id) => BASICS.some((pattern) => pattern.test(id)) },
          ],
        },
      },
    },
  },
});
