// Mermaid's diagrams are shown as images, in which nothing can run, link or load.

/** The part that we use of the global which mermaid.js defines. */
declare const mermaid: {
  initialize(settings: object): void;
  render(id: string, source: string): Promise<{ svg: string }>;
};

const SETTINGS = {
  startOnLoad: false,
  securityLevel: 'strict',
  suppressErrorRendering: true,
  htmlLabels: false,
  fontFamily: 'Arial, sans-serif',
};
/** A diagram's own directives cannot change these. */
const FIXED = [...Object.keys(SETTINGS), 'secure', 'theme', 'themeCSS', 'maxTextSize', 'maxEdges'];
/** A wide diagram shrinks to this part of its size, and scrolls from there on. */
const LEAST_SCALE = 0.7;

async function imageOf(source: string, theme: string) {
  mermaid.initialize({ ...SETTINGS, secure: FIXED, theme });
  const { svg } = await mermaid.render('diagram', source);
  // Mermaid writes HTML, and an image must be XML.
  const root = new DOMParser().parseFromString(svg, 'text/html').querySelector('svg')!;
  const [width, height] = [Math.ceil(root.viewBox.baseVal.width), Math.ceil(root.viewBox.baseVal.height)];
  const url = `data:image/svg+xml,${encodeURIComponent(new XMLSerializer().serializeToString(root))}`;
  // It rejects for what XML cannot hold, such as a control character.
  await Object.assign(new Image(), { src: url }).decode();
  return { url, width, height };
}

async function pictureOf(source: string): Promise<string> {
  const { url, width, height } = await imageOf(source, 'default');
  const dark = await imageOf(source, 'dark');
  return `<picture tabindex="0"><source media="(prefers-color-scheme: dark)" srcset="${dark.url}"><img alt="A diagram. Its source follows." src="${url}" width="${width}" height="${height}" style="min-width:${Math.round(width * LEAST_SCALE)}px"></picture>`;
}

const drawings = new Map<string, Promise<string>>();
let latest = Promise.resolve('');

/** Empty for a source that is broken. Mermaid has one set of settings, so diagrams take turns. */
export function drawDiagram(source: string): Promise<string> {
  if (!drawings.has(source)) drawings.set(source, (latest = latest.then(() => pictureOf(source)).catch(() => '')));
  return drawings.get(source)!;
}
