"""Keeps the settings current, whether the editor pushes them or waits to be asked."""

import asyncio
from collections.abc import Callable

from lsprotocol import types

from lsp_server.editor import Editor
from lsp_server.settings import SECTION, Settings, read_settings

PATIENCE_SECONDS = 5
_TRIGGERS = ["."]
"""Helix asks every server at any one's trigger, so a space or a bracket would open the others' menus."""
MENU_OPTIONS = types.CompletionOptions(trigger_characters=_TRIGGERS)


class Configuration:
    def __init__(
        self,
        editor: Editor,
        params: types.InitializeParams,
        defaults: Settings,
        apply: Callable[[Settings], None],
    ) -> None:
        self._editor, self._defaults, self._apply = editor, defaults, apply
        self._options = params.initialization_options
        if isinstance(self._options, dict):
            self._options = self._options.get(SECTION, self._options)
        self.settings, _ = read_settings(self._options, defaults, defaults)
        self.fixed_menu = self.settings.completion_menu
        """Whether `initialize` announces the menu. If it is turned on later, it is registered then."""
        self._menu_registered = self.fixed_menu
        self._reported: list[str] = []
        self._started = False
        self._known = asyncio.Event()
        self._updates = 0

    def start(self) -> None:
        """Applies the first settings. That loads the model, so it waits until `initialize` is answered."""
        if self._started:
            return
        self._started = True
        if not self._options and self._editor.can("workspace.configuration"):
            self._editor.spawn(self._pull())
            asyncio.get_running_loop().call_later(PATIENCE_SECONDS, self._go_on_without)
        else:
            self._go_on_without()

    async def known(self) -> None:
        """Waits only at the very start, until the editor has said which model to load and what to exclude."""
        self.start()
        await self._known.wait()

    def is_known(self) -> bool:
        self.start()
        return self._known.is_set()

    def change(self, params: types.DidChangeConfigurationParams) -> None:
        if isinstance(params.settings, dict) and SECTION in params.settings:
            self._update(params.settings[SECTION])
        elif self._editor.can("workspace.configuration"):
            self._editor.spawn(self._pull())

    async def _pull(self) -> None:
        updates = self._updates
        items = types.ConfigurationParams([types.ConfigurationItem(section=SECTION)])
        sections = await self._editor.ask(types.WORKSPACE_CONFIGURATION, items)
        if not isinstance(sections, list | tuple) or len(sections) != 1:
            return self._go_on_without()
        # An editor that has no such section keeps to its `initializationOptions`, or to what it just pushed.
        if sections[0] or updates == self._updates:
            self._update(sections[0] or self._options)

    def _go_on_without(self) -> None:
        if not self._known.is_set():
            self._update(self._options)

    def _update(self, section: object) -> None:
        self._updates += 1
        self.settings, problems = read_settings(section, self.settings, self._defaults)
        if new := [problem for problem in problems if problem not in self._reported]:
            self._editor.show(types.MessageType.Warning, " ".join(new))
        self._reported = problems
        self._known.set()
        self._apply(self.settings)
        if self.settings.completion_menu and not self._menu_registered:
            self._menu_registered = True
            if self._editor.can("text_document.completion.dynamic_registration"):
                options = {"documentSelector": None, "triggerCharacters": _TRIGGERS}
                self._editor.register(types.TEXT_DOCUMENT_COMPLETION, options)
            else:
                message = f"This editor takes {SECTION}.completionMenu only in initializationOptions."
                self._editor.show(types.MessageType.Warning, message)
