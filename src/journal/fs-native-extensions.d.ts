declare module "fs-native-extensions" {
  export function tryLock(descriptor: number, options?: { shared?: boolean }): boolean;
}
