import MarkdownIt from 'markdown-it';

// With no raw HTML and no images, a model's text can neither run nor make a request.
const markdown = new MarkdownIt({ html: false, linkify: true, breaks: true }).disable('image');
markdown.linkify.set({ fuzzyLink: false });
markdown.validateLink = (url) => /^(https?:\/\/|mailto:)/i.test(url);

markdown.core.ruler.push('fit_for_page', ({ tokens }) => {
  for (const token of tokens.flatMap((block) => [block, ...(block.children ?? [])])) {
    if (token.type === 'link_open') {
      token.attrSet('target', '_blank');
      token.attrSet('rel', 'noopener noreferrer');
      token.attrSet('title', token.attrGet('href') ?? '');
    }
    // A table cell's alignment comes as an inline style, which the page's content policy forbids.
    const style = token.attrGet('style');
    if (style) token.attrs = [['class', String(style).replace('text-align:', 'align-')]];
  }
});

export const htmlOf = (text: string): string => markdown.render(text);
