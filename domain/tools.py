"""The names of the tools that we register, and of the host's tools that we treat specially."""

SHAKE_READ = "shake_read"
CONTEXT_SEARCH = "context_search"
CONTEXT_MAP = "context_map"
COMPRESS = "compress"
OUR_TOOLS = frozenset({SHAKE_READ, CONTEXT_SEARCH, CONTEXT_MAP, COMPRESS})

ASK_USER = "ask_user_question"
EXIT_PLAN_MODE = "exit_plan_mode"
SKILL = "skill"
TODO_WRITE = "todo_write"
