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

/** A picture that opens at full size. */
export function Picture({ file, caption }: { file: string; caption: string }): ReactNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <figure className="picture">
      <button type="button" title="Enlarge" onClick={() => setOpen(true)}>
        <Image file={file} alt={caption} />
      </button>
      <figcaption>{caption}</figcaption>
      {isOpen && (
        <Dialog title={caption} className="enlarged" onClose={() => setOpen(false)}>
          <Image file={file} alt={caption} />
        </Dialog>
      )}
    </figure>
  );
}
