/**
 * Stands in for the File System Access pickers, which a headless browser cancels. Opening asks as a file input does,
 * and each file that is written becomes a download. The handles are real ones, in a storage bucket of their own.
 */
export function fakeFilePickers() {
  type Buckets = { open(name: string): Promise<{ getDirectory(): Promise<FileSystemDirectoryHandle> }> };
  type SaveOptions = { suggestedName?: string; types?: { accept?: Record<string, string | string[]> }[] };
  let isFileOffered = false;
  const probe = {
    /** Says whether an `upload` step is under way. Without one, a folder that is picked is empty. */
    offer(isOffered: boolean): void {
      isFileOffered = isOffered;
    },
  };
  if (!("showOpenFilePicker" in window)) return probe;

  const { createWritable } = FileSystemFileHandle.prototype;
  const disk = async (): Promise<FileSystemDirectoryHandle> =>
    (await (Reflect.get(navigator, "storageBuckets") as Buckets).open("picked-files")).getDirectory();
  let picks = 0;
  async function newFolder(): Promise<FileSystemDirectoryHandle> {
    const place = await (await disk()).getDirectoryHandle(`${performance.timeOrigin}-${++picks}`, { create: true });
    return place.getDirectoryHandle("folder", { create: true });
  }

  function chooseFiles(multiple: boolean): Promise<File[]> {
    return new Promise((choose, cancel) => {
      const input = Object.assign(document.createElement("input"), { type: "file", multiple });
      input.onchange = () => choose([...(input.files ?? [])]);
      input.oncancel = () => cancel(new DOMException("The user aborted a request.", "AbortError"));
      input.click();
    });
  }

  async function store(folder: FileSystemDirectoryHandle, file: File): Promise<FileSystemFileHandle> {
    const handle = await folder.getFileHandle(file.name, { create: true });
    await file.stream().pipeTo(await createWritable.call(handle));
    return handle;
  }

  Object.assign(window, {
    async showOpenFilePicker({ multiple = false } = {}) {
      const files = await chooseFiles(multiple);
      const folder = await newFolder();
      return Promise.all(files.map((file) => store(folder, file)));
    },
    async showSaveFilePicker({ suggestedName, types }: SaveOptions = {}) {
      const [extension = ""] = Object.values(types?.[0]?.accept ?? {}).flat();
      const name = suggestedName?.replace(/[/\\]/g, "_") || `untitled${extension}`;
      return (await newFolder()).getFileHandle(name, { create: true });
    },
    async showDirectoryPicker() {
      const files = isFileOffered ? await chooseFiles(true) : [];
      const folder = await newFolder();
      for (const file of files) await store(folder, file);
      return folder;
    },
  });

  FileSystemFileHandle.prototype.createWritable = async function (options) {
    const real = await createWritable.call(this, options);
    if (!(await (await disk()).resolve(this))) return real;
    // A stream of our own, since a pipe closes one without calling its `close`.
    const stream = new WritableStream<FileSystemWriteChunkType>({
      write: (chunk) => real.write(chunk),
      abort: (reason) => real.abort(reason),
      close: async () => {
        await real.close();
        const href = URL.createObjectURL(new Blob([await (await this.getFile()).arrayBuffer()]));
        Object.assign(document.createElement("a"), { href, download: this.name }).click();
      },
    });
    function write(chunk: FileSystemWriteChunkType): Promise<void> {
      const writer = stream.getWriter();
      const written = writer.write(chunk);
      writer.releaseLock();
      return written;
    }
    return Object.assign(stream, {
      write,
      seek: (position: number) => write({ type: "seek", position }),
      truncate: (size: number) => write({ type: "truncate", size }),
    });
  };
  return probe;
}
