/** A project needs only the packages of the library that it pays with, so they are loaded when first used. */
export function missing(packages: string, cause: unknown): Error {
  return new Error(`Tollcheck could not load what it pays with. Run: npm install ${packages}`, { cause });
}
