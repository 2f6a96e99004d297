export const installCommand = (debian: string, mac: string): string =>
  process.platform === "darwin" ? `brew install ${mac}` : `sudo apt-get install ${debian}`;
