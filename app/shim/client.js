// The browser's entry. DSH loads one plain script for each plugin, so this one imports the modules in `web/`.
window.__ModuleLoader__.load({
  id: 'dsh-ebb',
  factory: borrow => ({
    inject: ['slots', 'locale', 'configForms'],
    /** Nothing is awaited, so that the app starts whatever becomes of us. @param {any} ctx */
    apply(ctx) {
      /** @param {string} file */
      const load = file => import(new URL(`api/dsh-ebb/web/${file}`, document.baseURI).href)
      load('lent.mjs')
        .then(({ lent }) => Object.assign(lent, { borrow, ctx }))
        .then(() => load('main.mjs'))
        .then(({ mount }) => mount(ctx))
        .catch(error => console.warn('dsh-ebb:', error))
    },
  }),
})
