import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useSource } from "../data/source.ts";
import { Dialog } from "./dialog.tsx";

export function Image({ file, alt }: { file: string; alt: string }): ReactNode {
  const source = useSource();
  const { data: url } = useQuery({ queryKey: [source.base, "picture", file], queryFn: () => source.picture(file) });
  const [broken, setBroken] = useState<string>();
  if (url === undefined) return <span className="no-picture">{alt}</span>;
  if (url === null || url === broken)
    return (
      <span className="no-picture">
        This picture is {url ? "gone from the run's folder" : "left out of the report"}.
      </span>
    );
  return <img src={url} alt={alt} loading="lazy" onError={() => setBroken(url)} />;
}

export function Picture({ file, caption }: { file: string; caption: string }): ReactNode {
  return (
    <Figure caption={caption}>
      <Image file={file} alt={caption} />
    </Figure>
  );
}

/** A picture that opens at full size. On a narrow screen it is then scrolled, not shrunk. */
export function Figure({ caption, children }: { caption: string; children: ReactNode }): ReactNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <figure className="picture">
      <button type="button" title="Enlarge" onClick={() => setOpen(true)}>
        {children}
      </button>
      <figcaption>{caption}</figcaption>
      {isOpen && (
        <Dialog title={caption} className="enlarged" onClose={() => setOpen(false)}>
          {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it */}
          <section aria-label="The picture at full size" tabIndex={0}>
            {children}
          </section>
        </Dialog>
      )}
    </figure>
  );
}
