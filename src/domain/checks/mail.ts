export interface Mail {
  to: string[];
  subject: string;
  text: string;
  links: string[];
}

/** The newest mail with this recipient and these words in its subject. */
export function latestMail(
  mails: readonly Mail[],
  { to, subject = "" }: { to?: string; subject?: string },
): Mail | undefined {
  return mails.findLast(
    (mail) =>
      (to === undefined || mail.to.some((address) => address.toLowerCase() === to.toLowerCase())) &&
      mail.subject.toLowerCase().includes(subject.toLowerCase()),
  );
}
