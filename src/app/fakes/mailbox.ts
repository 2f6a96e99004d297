import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import type { Mail } from "../../domain/checks/mail.ts";

const MOST_KEPT = 200;
const LARGEST_BYTES = 10_000_000;

export interface Mailbox {
  environment: { SMTP_HOST: string; SMTP_PORT: string; SMTP_URL: string };
  /** Oldest first. */
  mails: Mail[];
  close(): void;
}

/** Catches whatever one instance of an app sends, with any login or none. It passes nothing on. */
export async function openMailbox(): Promise<Mailbox> {
  const { SMTPServer } = await import("smtp-server");
  const mails: Mail[] = [];
  const smtp = new SMTPServer({
    authOptional: true,
    allowInsecureAuth: true,
    disabledCommands: ["STARTTLS"],
    disableReverseLookup: true,
    size: LARGEST_BYTES,
    closeTimeout: 1,
    onAuth: (_auth, _session, accept) => accept(null, { user: "app" }),
    onData(stream, { envelope }, done) {
      read(
        stream,
        envelope.rcptTo.map(({ address }) => address),
      ).then((mail) => {
        if (mails.push(mail) > MOST_KEPT) mails.shift();
        done();
      }, done);
    },
  }).on("error", () => {});
  await once(smtp.listen(0, "127.0.0.1"), "listening");
  const port = String((smtp.server.address() as AddressInfo).port);
  return {
    environment: { SMTP_HOST: "127.0.0.1", SMTP_PORT: port, SMTP_URL: `smtp://127.0.0.1:${port}` },
    mails,
    close: () => smtp.close(),
  };
}

async function read(stream: NodeJS.ReadableStream, to: string[]): Promise<Mail> {
  const { default: PostalMime } = await import("postal-mime");
  const { subject = "", text, html = "" } = await PostalMime.parse(await buffer(stream));
  const found =
    `${text ?? ""} ${html.replaceAll("&amp;", "&")}`.match(/https?:\/\/[^\s"'<>]*[^\s"'<>.,;:!?)\]]/g) ?? [];
  return { to, subject, text: text ?? html.replace(/<[^<>]*>/g, " "), links: [...new Set(found)] };
}
