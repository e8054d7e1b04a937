import { alpha, type CSSVariablesResolver, createTheme } from "@mantine/core";

export const theme = createTheme({
  primaryColor: "indigo",
  primaryShade: 6,
  // biome-ignore format: a palette reads best as one row of shades
  colors: {
    indigo: ["#eef2ff", "#e0e7ff", "#c7d2fe", "#a5b4fc", "#818cf8", "#6366f1", "#4f46e5", "#4338ca", "#3730a3", "#312e81"],
    gray: ["#f8f9fb", "#f1f3f7", "#e6e9ef", "#dde1e9", "#cbd1dc", "#9aa3b5", "#5b6579", "#475066", "#30374a", "#1a1f2e"],
    dark: ["#e4e7ee", "#bcc2d0", "#9aa3b5", "#6b7488", "#3a4152", "#2e3442", "#232834", "#191d27", "#14171f", "#0e1016"],
  },
  black: "#1a1f2e",
  fontFamily: '"Inter Variable", system-ui, sans-serif',
  fontSizes: { xs: "0.75rem", sm: "0.8125rem", md: "0.875rem", lg: "1rem", xl: "1.25rem" },
  headings: {
    fontWeight: "600",
    sizes: { h1: { fontSize: "1.25rem" }, h2: { fontSize: "1rem" }, h3: { fontSize: "0.875rem" } },
  },
  defaultRadius: "md",
  cursorType: "pointer",
  respectReducedMotion: true,
  components: {
    Badge: { defaultProps: { variant: "light", tt: "none", fw: 500 } },
    Button: { defaultProps: { fw: 500 } },
    Menu: {
      defaultProps: { position: "bottom-end", shadow: "md", withInitialFocusPlaceholder: false },
      styles: { dropdown: { minWidth: 200 } },
    },
    Notification: { defaultProps: { withBorder: true, closeButtonProps: { "aria-label": "Dismiss" } } },
    Modal: {
      // A stray click, or the second of a double click, must not throw away what was typed or chosen.
      defaultProps: { closeOnClickOutside: false, closeButtonProps: { "aria-label": "Close" } },
      styles: { title: { fontWeight: 600 } },
    },
    Tooltip: { defaultProps: { openDelay: 300, fz: "xs" } },
  },
});

/** `--app-border` draws hairlines, `--app-sunken` is the ground behind cards, `--app-danger` is error text. */
export const cssVariables: CSSVariablesResolver = ({ colors }) => ({
  variables: {},
  light: {
    "--app-border": colors.gray[2],
    "--app-sunken": colors.gray[0],
    "--app-danger": "#b42318",
    // Mantine's own shades of these fall short of 4.5:1 on their tinted grounds.
    "--mantine-color-error": "#b42318",
    "--mantine-color-red-light-color": "#b42318",
    "--mantine-color-green-light-color": "#136c3a",
    "--mantine-color-yellow-light-color": "#8a4b00",
    "--mantine-color-orange-light-color": "#9a3c06",
    "--mantine-color-cyan-light-color": "#0b6172",
  },
  dark: {
    "--app-border": colors.dark[5],
    "--app-sunken": colors.dark[8],
    "--app-danger": colors.red[4],
    "--mantine-color-error": colors.red[4],
    // Mantine's dark tints are solid, and outshout what is written on them.
    ...Object.fromEntries(
      Object.entries(colors).map(([name, shades]) => [
        `--mantine-color-${name}-light`,
        alpha(shades[6], name === "gray" ? 0.3 : 0.2),
      ]),
    ),
  },
});
