// What DSH lends to `index.mjs` and `client.js` at run time.

declare module '@deepseek-ai/schemastery' {
  interface Schema {
    default(value: unknown): Schema
    volatile(): Schema
  }
  const z: { any(): Schema }
  export default z
}

interface Window {
  __ModuleLoader__: { load(module: { id: string; factory(borrow: (name: string) => any): object }): void }
}
