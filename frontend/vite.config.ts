import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

export default defineConfig({
  base: "/static/",
  plugins: [react()],
  build: { outDir: "../studio/web", emptyOutDir: true, chunkSizeWarningLimit: 900 },
});
