// The parts of DSH that the shim uses, and the engine's reply (see `engine/protocol.py`).

export interface Route {
  provider?: string
  model?: string
}

export interface Session {
  header: { id: string; version: number; origin?: string }
  /** The seq that the next event will get. */
  seq: number
  surface: { nodes: number[] }
  requestHeader(): { config: Route } | undefined
  eventAt(seq: number): any
  append(type: string, data: unknown, surface: object): unknown
}

export interface Message {
  id: string
  source: { kind: string; round?: number }
}

export interface Agent {
  session: Session
  runMaintenance<T>(job: () => Promise<T>): Promise<T>
  options: Route
  status: 'idle' | 'running'
  inbox: {
    nextStep: Message[]
    nextTurn: Message[]
    prepend(target: 'next-step', message: Message): void
    remove(id: string): boolean
    clear(): void
  }
  followup(message: object): void
}

export interface Hook {
  agent: Agent
  signal: AbortSignal
}

export interface Tool {
  isConcurrencySafe(): boolean
  output: { schema: object; render(args: unknown, value: string): object[] }
  execute(args: unknown, call: { agent?: Agent; signal: AbortSignal }): Promise<unknown>
}

export interface Context {
  sessions: { flush(session: Session): Promise<boolean> }
  tools: { register(tool: Tool): void; get(name: string, agent?: Agent): Tool | undefined }
  logger: Record<'warn' | 'error', (message: string) => void>
  get(service: string): any
  inject(services: string[], use: (scope: Context) => void): void
  on(event: string, listener: (hook: any, next: () => Promise<any>) => unknown, options?: object): void
  effect(setUp: () => () => unknown): void
}

export interface Write {
  type: string
  data: any
  surfaceOp?: any
  sourceEventSeqs?: number[]
  onThrow?: { writes: Write[]; text: string }
}

export interface Quiet {
  requests: number | null
  leastHit: number
  chars: number
  usage: number
}

export interface Request {
  op: string
  [field: string]: unknown
}

export interface Reply {
  seq: number
  protocol?: number
  version?: string
  command?: string | null
  verdict?: object
  view?: object
  errand?: Request
  last?: { seq: number; type: string; time: number }
  text?: string
  rendering?: string
  image?: { attachment: object }
  error?: boolean
  writes?: Write[]
  onUnsaved?: Write[]
  again?: boolean
  prompts?: Message[]
  withdrawn?: string[]
  reminder?: object
  quiet?: Quiet
  retry?: boolean
  summariseBefore?: number
  disarm?: boolean
}

/** How the hooks reach the engine and the log. */
export interface Link {
  /** Asks, and appends nothing. */
  ask(agent: Agent, request: Request): Promise<Reply>
  /** Asks inside a turn, appends and saves. A broken engine gives an empty reply; only a failed save throws. */
  consult(hook: Hook, request: Request, onRound?: (reply: Reply) => void): Promise<Partial<Reply>>
  writer: { isFailing(session: Session): Promise<boolean> }
}
