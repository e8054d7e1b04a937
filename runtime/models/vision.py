"""Finds out when a model has not seen a request's pictures, so that no answer passes which it has made up."""

import asyncio
import io
from contextlib import closing
from dataclasses import dataclass, field

from graph.values import quote
from runtime.backoff import backoff
from runtime.connections.connection import Connection
from runtime.context import Attempt
from runtime.documents.file import File
from runtime.documents.pages import PicturePage
from runtime.errors import StepError
from runtime.models.answers import texts_in
from runtime.models.attachments import SPLIT, Attachments, Picture
from runtime.models.call import Call, call
from runtime.models.refusals import check_completion, has_no_vision, is_too_long, said, takes_fewer_pictures
from runtime.models.request import Request
from runtime.models.tokens import fills_a_context, may_leave_out_pictures

ADVICE = "Choose a model with vision, or put a document's text in the prompt instead of attaching its file."
# The second is for when the first happens to be as long as the item's prompt.
TEST_PROMPTS = "Which number is in the picture?", "Which number is in the picture? Give only its digits."
TEST_NUMBER, TEST_PAGE = "4827", PicturePage(448, 448)
# Leaves room for reasoning.
TEST_TOKENS = 1000


@dataclass
class Vision:
    """What one step of a run knows of a model. The next run finds out anew, since its server may have been mended."""

    connection: Connection
    model: str
    fault: str | None = None
    is_tested: bool = False
    _testing: asyncio.Lock = field(default_factory=asyncio.Lock)

    @staticmethod
    def of(attempt: Attempt, connection: Connection, model: str) -> "Vision":
        vision: Vision = attempt.cache.setdefault((connection.account, model), Vision(connection, model))
        return vision

    def check(self) -> None:
        if self.fault:
            message = f"Model {quote(self.model)} of {self.connection.label} {self.fault}"
            raise StepError(message, cause="the model cannot see pictures", retry=False)

    def check_refusal(self, made: Call) -> None:
        if made.reply.is_completion:
            return
        words = said(made.reply, self.connection)
        if takes_fewer_pictures(made.reply):
            message = f"The model server takes fewer pictures in one call than this item has. {SPLIT}{words}"
            raise StepError(message, cause="too many pages for the server", retry=False)
        if has_no_vision(made.reply):
            self.fault = f"does not take pictures. {ADVICE}{words}"
            self.check()
        if is_too_long(made.reply):
            advice = SPLIT if made.request.attachments.pictures[1:] else "Shorten it, or use a model that takes more."
            message = f"With its pictures, the prompt is too long for the model or its server. {advice}{words}"
            raise StepError(message, cause="prompt too long", retry=False)

    async def check_answer(self, made: Call) -> None:
        """Some servers pass over pictures without a word. Others show them and only leave them out of their count."""
        request, counted = made.request, made.tokens.prompt
        if made.tokens.estimated:
            return
        if self.connection.is_ollama and counted < made.body.tokens and fills_a_context(counted):
            raise StepError(
                f"The pictures do not fit the model's context, and Ollama cut the prompt short at {counted:,} tokens. "
                f"Raise OLLAMA_CONTEXT_LENGTH to {made.body.tokens + TEST_TOKENS:,} or more. {SPLIT}",
                cause="prompt too long",
                retry=False,
            )
        if may_leave_out_pictures(counted, request.text(made.wording), len(request.attachments.pictures)):
            async with self._testing:
                if not self.is_tested:
                    await self._test(made.attempt, counted)
            self.check()

    async def _test(self, attempt: Attempt, counted: int) -> None:
        picture = Picture(File("test.png", await asyncio.to_thread(_test_picture)), 1, TEST_PAGE)
        with closing(Attachments([picture])) as attachments:
            await attachments.draw()
            for prompt in TEST_PROMPTS:
                request = Request(self.model, prompt, [], max_tokens=TEST_TOKENS, attachments=attachments)
                if (made := await self._answered(attempt, request)).tokens.prompt != counted:
                    break
        self.is_tested = True
        is_read = TEST_NUMBER in "".join(filter(str.isdigit, "".join(texts_in(made.reply, request))))
        # A server that gives every request the same count is not counting at all.
        if not is_read and made.tokens.prompt != counted and may_leave_out_pictures(made.tokens.prompt, prompt, 1):
            self.fault = (
                "was not shown the pictures, so its answer would be made up: the server counted no tokens for them, "
                f"and the model could not read a test picture. {ADVICE}"
            )

    async def _answered(self, attempt: Attempt, request: Request) -> Call:
        """It is tried again by itself, since another attempt of the step would pay for the item's answer again."""
        tries = 0
        while True:
            try:
                made = await call(attempt, self.connection, request, may_stream=False, may_stop=False)
                check_completion(made.reply, self.connection, "")
                return made
            except StepError as error:
                if not error.retry or tries >= attempt.retries:
                    message = f"The model may not have been shown the pictures, and a test of that failed. {error}"
                    raise StepError(message, cause="the test picture failed", retry=False) from None
            await asyncio.sleep(backoff(tries))
            tries += 1


def _test_picture() -> bytes:
    from PIL import Image, ImageDraw

    image, output = Image.new("L", (TEST_PAGE.width, TEST_PAGE.height), "white"), io.BytesIO()
    ImageDraw.Draw(image).text((image.width / 2, image.height / 2), TEST_NUMBER, "black", anchor="mm", font_size=140)
    image.save(output, "PNG")
    return output.getvalue()
