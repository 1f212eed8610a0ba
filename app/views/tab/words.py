"""The tab's fixed words, which reach the browser in the manifest."""

from dsh_ebb.views.language import in_both

WORDS = in_both(
    {
        "loading": ("Loading…", "正在加载…"),
        "now": ("Now", "当前"),
        "used": ("{used} tokens", "{used} token"),
        "usedOfBudget": ("{used} of {budget} tokens ({percent}%)", "{used} / {budget} token（{percent}%）"),
        "line": ("From the mark at {line} it counts as nearly full. ", "达到标记处的 {line} 即视为快满。"),
        "window": (
            "DSH's meter says {percent}%, as it counts against the whole window of {window}.",
            "DSH 按整个窗口（{window}）计算，因此显示 {percent}%。",
        ),
        "overTime": ("Over time", "变化过程"),
        "shake": ("Shake", "收起"),
        "deepShake": ("Deep shake", "深度收起"),
        "undo": ("Undo", "撤销"),
        "shakeHint": ("Takes large outputs.", "收起大段的工具输出。"),
        "deepShakeHint": ("Takes reasoning and tool calls too.", "连同推理和工具调用一起收起。"),
        "undoHint": ("Puts back what the last shake took.", "放回上一次收起的内容。"),
        "cancel": ("Cancel", "取消"),
        "dismiss": ("Dismiss", "关闭"),
        "busy": (
            "The agent is working. You can make changes when it stops.",
            "智能体正在工作，结束后即可操作。",
        ),
        "lean": ("Shake whenever it saves money", "只要能省钱就自动收起"),
        "leanScope": ("The switch holds for all your sessions.", "此开关对所有会话生效。"),
        "estimating": ("Working out what it would have saved…", "正在估算能节省多少…"),
        "lists": ("Lists", "列表"),
        "context": ("What the model sees", "模型看到的内容"),
        "removed": ("What was removed", "已移除的内容"),
        "inOrder": ("In order", "按顺序"),
        "largest": ("Largest", "最大的"),
        "pinned": ("Pinned", "已固定"),
        "pin": ("Pin", "固定"),
        "unpin": ("Unpin", "取消固定"),
        "shakeThis": ("Shake this", "收起此项"),
        "restore": ("Restore", "恢复"),
        "search": ("Search what was removed", "搜索已移除的内容"),
        "wholeWorkspace": ("Other sessions too", "包括其他会话"),
        "oneOperation": ("Showing what one operation removed.", "仅显示一次操作移除的内容。"),
        "showAll": ("Show all", "显示全部"),
        "previous": ("Previous", "上一页"),
        "next": ("Next", "下一页"),
        "range": ("{first}–{last} of {total}", "第 {first}–{last} 项，共 {total} 项"),
        "more": ("Show more", "显示更多"),
        "correct": ("Correct", "修改"),
        "title": ("Title", "标题"),
        "summary": ("Summary", "摘要"),
        "correctHint": (
            "The model reads your version from now on. The earlier one is kept.",
            "此后模型读到的是你修改后的版本，原来的版本仍会保留。",
        ),
        "save": ("Save", "保存"),
    }
)
