export interface Mail {
  to: string[];
  subject: string;
  text: string;
  links: string[];
}

/** The mails with this recipient and these words in their subject, oldest first. */
export function matchingMails(mails: readonly Mail[], { to, subject = "" }: { to?: string; subject?: string }): Mail[] {
  return mails.filter(
    (mail) =>
      (to === undefined || mail.to.some((address) => address.toLowerCase() === to.toLowerCase())) &&
      mail.subject.toLowerCase().includes(subject.toLowerCase()),
  );
}
