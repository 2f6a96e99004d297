import { memo, type ReactNode } from "react";
import ReactMarkdown, { type Components } from "react-markdown";
import remarkGfm from "remark-gfm";

/** Parsing is slow on very long text, and a page of it reads as well plain. */
const LONGEST_PARSED = 200_000;

// A model wrote this, perhaps after reading an app's page. Its HTML is shown as text and its pictures are not fetched.
const components: Components = {
  a: ({ href = "", children }) =>
    /^https?:\/\//i.test(href) ? (
      <a href={href} title={href} target="_blank" rel="noreferrer">
        {children}
      </a>
    ) : (
      children
    ),
  img: ({ alt, src }) => `[picture: ${[alt, src].filter(Boolean).join(", ")}]`,
  input: ({ checked }) => (checked ? "[x]" : "[ ]"),
  // The page has its own first and second headings.
  h1: ({ children }) => <h3 className="first">{children}</h3>,
  h2: ({ children }) => <h3>{children}</h3>,
  h3: ({ children }) => <h4>{children}</h4>,
};

export const Markdown = memo(function Markdown({ text }: { text: string }): ReactNode {
  if (text.length > LONGEST_PARSED) return <pre>{text}</pre>;
  return (
    <div className="prose">
      <ReactMarkdown remarkPlugins={[remarkGfm]} components={components}>
        {text}
      </ReactMarkdown>
    </div>
  );
});
