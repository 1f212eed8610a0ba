// The browser half: a settings card drawn from the manifest, and command replies that are open from the start.
// DSH loads it as one plain script and lends it React and the app's own controls.

/**
 * @typedef {typeof import('./manifest.json')} Manifest
 * @typedef {Manifest['settings'][number]} Setting
 * @typedef {'en' | 'zh'} Language
 * @typedef {Record<string, string | boolean | null>} Edits what was typed for each dotted name; `null` unsets it
 * @typedef {object} Verdict the engine's reading of the saved config and the edits, by dotted name
 * @property {Record<string, string>} faults
 * @property {Record<string, string>} notes
 * @property {Record<string, unknown>} values
 * @property {object[]} changes the operations that save the edits
 * @property {string} [engineDown]
 */

window.__ModuleLoader__.load({
  id: 'dsh-ebb',
  factory(borrow) {
    const { createElement: h, useEffect, useState, useSyncExternalStore } = borrow('react')
    const ui = borrow('@deepseek-ai/dsh-client-ui-primitives')
    const NAME = 'dsh-ebb'
    /** @type {Verdict} */
    const NO_VERDICT = { faults: {}, notes: {}, values: {}, changes: [] }
    const CSS = `
      .dsh-ebb-card h4 { margin: 24px 0 0; font-size: 14px; font-weight: 600; color: var(--dsw-alias-label-primary) }
      .dsh-ebb-card section:first-child h4 { margin-top: 0 }
      .dsh-ebb-card section + div { position: sticky; bottom: -48px; z-index: 1; padding-bottom: 16px;
        background: var(--dsw-alias-bg-base) }
      .dsh-ebb-card p { margin: 0; font-size: 12px; line-height: 1.5 }
      .dsh-ebb-row { display: flex; align-items: center; gap: 12px; padding: 12px 0;
        border-bottom: .5px solid var(--dsw-alias-border-l2) }
      .dsh-ebb-row > div:first-child { flex: 1; min-width: 0 }
      .dsh-ebb-row label { font-size: 13px; line-height: 1.5; color: var(--dsw-alias-label-primary) }
      .dsh-ebb-input { flex: none; width: 150px; box-sizing: border-box }
      .dsh-ebb-input input { min-width: 0 }
      .dsh-ebb-hint { color: var(--dsw-alias-label-tertiary) }
      .dsh-ebb-fault, .dsh-ebb-reply[data-error] { color: var(--dsw-alias-state-error-primary) }
      .dsh-ebb-reply { margin: 4px 0 4px 4px; padding: 12px 16px; white-space: pre-wrap; overflow-wrap: anywhere;
        font: var(--dsw-font-markdown-code-block-small); color: var(--dsw-alias-label-primary);
        background: var(--dsw-alias-markdown-code-block);
        border: .5px solid var(--dsw-alias-border-l1); border-radius: var(--dsw-radius-lg) }`

    /** @param {string} route @param {object} [body] */
    async function ask(route, body) {
      const response = await fetch(`api/${NAME}/${route}`, body && { method: 'POST', body: JSON.stringify(body) })
      if (!response.ok) throw new Error(`HTTP ${response.status}`)
      return response.json()
    }

    /** @param {any} store */
    const useStore = store =>
      useSyncExternalStore((/** @type {() => void} */ changed) => store.subscribe(changed), () => store.getSnapshot())

    /** @param {unknown} value */
    const asText = value =>
      Array.isArray(value) ? value.join(', ') : typeof value === 'string' ? value : (JSON.stringify(value) ?? '')

    /** @param {{ id: string, label: string, setting: Setting, value: unknown, onChange(value: string | boolean): void }} props */
    function Control({ id, label, setting, value, onChange }) {
      const effective = value ?? setting.default
      if (setting.type === 'boolean') return h(ui.Switch, { label, checked: effective === true, onChange })
      if (setting.enum) {
        const options = setting.enum.map(option => ({ value: `${option}`, label: `${option}` }))
        return h(ui.SegmentedControl, { id, label, value: `${effective}`, options, onChange })
      }
      return h(ui.Input, {
        id,
        className: 'dsh-ebb-input',
        'aria-describedby': `${id}-note`,
        value: asText(effective),
        placeholder: setting.type === 'array' ? '' : asText(setting.default),
        onChange: (/** @type {{ target: HTMLInputElement }} */ { target }) => onChange(target.value),
      })
    }

    /** @param {{ name: string, label: string, hint?: string, fault?: string, children?: unknown }} props */
    function Row({ name, label, hint, fault, children }) {
      const id = `${NAME}-${name}`
      const note = { id: `${id}-note`, className: fault ? 'dsh-ebb-fault' : 'dsh-ebb-hint' }
      return h('div', { className: 'dsh-ebb-row', 'data-setting': name },
        h('div', null, h('label', { htmlFor: id }, label), h('p', note, fault ?? hint)),
        children)
    }

    /** The unsaved edits and the engine's verdict on them. @param {any} form @param {Language} language */
    function useDraft(form, language) {
      const saved = useStore(form)
      const [edits, setEdits] = useState(/** @type {Edits} */ ({}))
      const [verdict, setVerdict] = useState(NO_VERDICT)
      const [phase, setPhase] = useState('editing')
      const draft = { config: saved.value, edits, language }

      /** @returns {Promise<Verdict>} */
      const check = () =>
        ask('check', draft).catch(error => ({ engineDown: error.message })).then(answer => ({ ...NO_VERDICT, ...answer }))

      useEffect(() => {
        let isLatest = true
        check().then(answer => isLatest && setVerdict(answer))
        return () => void (isLatest = false)
      }, [JSON.stringify(draft)])

      async function save() {
        setPhase('saving')
        const answer = await check()
        setVerdict(answer)
        const isAllowed = !Object.keys(answer.faults).length && !answer.engineDown
        const isSaved = isAllowed && (await form.mutate(answer.changes).catch(() => false))
        if (isSaved) setEdits({})
        setPhase(isSaved || !isAllowed ? 'editing' : 'failed')
      }

      /** @param {string} name @param {Edits[string]} value */
      function edit(name, value) {
        setEdits((/** @type {Edits} */ earlier) => ({ ...earlier, [name]: value }))
        setPhase('editing')
      }

      const dirty = Object.keys(edits).length > 0
      const state = { available: saved.status === 'ready', writable: saved.writable, dirty, saving: phase === 'saving' }
      const values = { ...verdict.values, ...edits }
      return { values, verdict: /** @type {Verdict} */ (verdict), state, failed: phase === 'failed', edit, save }
    }

    /** @param {{ manifest: Manifest, form: any, locale: any }} props */
    function SettingsCard({ manifest, form, locale }) {
      /** @type {Language} */
      const language = useStore(locale).active.startsWith('zh') ? 'zh' : 'en'
      const say = manifest.card.labels[language]
      const { values, verdict, state, failed, edit, save } = useDraft(form, language)
      const faults = new Map(Object.entries(verdict.faults))

      /** @param {string} name @param {string} text */
      const unsetButton = (name, text) => h(ui.Button, { size: 'sm', onClick: () => edit(name, null) }, text)

      /** @param {Setting} setting */
      function settingRow(setting) {
        const { name } = setting
        const value = values[name] ?? null
        const label = setting.description[language].replaceAll('`', '')
        const isTyped = setting.type !== 'boolean' && !setting.enum
        const hint = verdict.notes[name] ?? (isTyped ? `${name} · ${setting.allowed[language]}` : name)
        const onChange = (/** @type {string | boolean} */ next) => edit(name, next)
        return h(Row, { key: name, name, label, hint, fault: faults.get(name) },
          value !== null && unsetButton(name, say.reset),
          h(Control, { id: `${NAME}-${name}`, label, setting, value, onChange }))
      }

      // A key that was mistyped by hand has no control, yet would block every save.
      const strayRows = [...faults]
        .filter(([name]) => !manifest.settings.some(setting => setting.name === name))
        .map(([name, fault]) => h(Row, { key: name, name, label: name, fault }, unsetButton(name, say.remove)))
      const sections = manifest.card.sections.map(({ title, settings }) =>
        h('section', { key: title.en },
          h('h4', null, title[language]),
          manifest.settings.filter(({ name }) => settings.includes(name)).map(settingRow)))

      const { engineDown } = verdict
      const refusal = engineDown
        ? manifest.phrases.engineDown[language].replace('{cause}', () => engineDown)
        : [...faults.values()].join(' · ')
      return h('div', { className: 'dsh-ebb-card' },
        h(ui.SettingsForm, {
          labels: { ...say, saveFailed: refusal || say.saveFailed },
          state: { ...state, invalid: faults.size > 0, failed: failed || refusal !== '' },
          onSave: save,
          onDiscard() {},
        }, strayRows, sections))
    }

    /** DSH's own view cuts a reply to one line until it is clicked. @param {{ node: any }} props */
    function CommandReply({ node }) {
      const [open, setOpen] = useState(true)
      const { outcome } = node
      return h(ui.DisclosureRow, {
        icon: h(ui.IconApiOutlineRegular, { size: 14 }),
        title: `/${node.name} ${node.args?.trim() ?? ''}`,
        running: !outcome,
        open: open && Boolean(outcome?.text),
        expandable: Boolean(outcome?.text),
        expandOnRowClick: true,
        onToggle: () => setOpen(!open),
      }, h('pre', { className: 'dsh-ebb-reply', 'data-error': outcome?.kind === 'error' || undefined }, outcome?.text))
    }

    /** @param {any} ctx @param {Manifest} manifest */
    function mount(ctx, manifest) {
      /** @param {string} name @param {string} key @param {unknown} component */
      const fill = (name, key, component) =>
        ctx.effect(() => ctx.slots.inject(name, () => ctx.slots.register({ name, key }, component)))
      ctx.effect(() => {
        const style = document.head.appendChild(Object.assign(document.createElement('style'), { textContent: CSS }))
        return () => style.remove()
      })
      const props = { manifest, form: ctx.configForms.get(NAME), locale: ctx.locale }
      fill('plugins.bundle.config', NAME, () => h(SettingsCard, props))
      for (const { name } of manifest.commands) fill('conversation.chat.commandview', name, CommandReply)
    }

    return {
      inject: ['slots', 'locale', 'configForms'],
      /** Not awaited, so that the app starts whatever becomes of us. @param {any} ctx */
      apply(ctx) {
        ask('manifest').then(manifest => mount(ctx, manifest)).catch(error => console.warn(`${NAME}:`, error))
      },
    }
  },
})
