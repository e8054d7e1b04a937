"""Puts secrets' values into a request, at the last moment and only for the hosts that may have them."""

import json
import re
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from graph.kinds import SECRETS
from graph.templates.syntax import texts_in
from graph.values import MISSING, quote
from graph.wording import listed
from runtime.context import Attempt
from runtime.errors import Halt, StepError
from runtime.filling import fill
from runtime.frames import Lookup
from runtime.network.masking import Mask, Masks
from runtime.secrets import HOSTS_PREFIX, Secret
from runtime.web.request import Parts, basic_token, url_in
from runtime.web.written_hosts import is_written

# A short value such as "1" or "test" also turns up by chance, so it is masked only where the step has sent it.
SHORTEST_ALWAYS_MASKED = 8
LOGIN_STAND_IN = "~secret.login~"
_PIECE = re.compile(rf"[^\s/?&=:;,]{{{SHORTEST_ALWAYS_MASKED},}}")
_SIGNS = re.compile(r"[\W_]+")


def with_secrets(lookup: Lookup, secrets: dict[str, str]) -> Lookup:
    """A flow's own name wins, or `{{ secrets }}`, meant for an input of that name, would send them all."""

    def read(name: str) -> Any:
        value = lookup(name)
        return secrets if value is MISSING and name == SECRETS else value

    return read


class Disclosure:
    """Fills the templates again rather than replacing stand-ins, which an item's data could imitate."""

    def __init__(self, attempt: Attempt, recorded: Parts) -> None:
        self._attempt, self._recorded = attempt, recorded
        self._secrets = list(attempt.services.secrets.named.values())
        self._templates = {
            setting: template
            for setting, template in attempt.node.templates.items()
            if setting in recorded and any(reference.name == SECRETS for reference in template.references)
        }

    async def parts(self) -> Parts:
        if not self._templates:
            return self._recorded
        parts = await self._filled()
        if broken := await self._needed([secret for secret in self._secrets if secret.defect], parts):
            raise Halt(str(broken.defect))
        host = url_in(parts, self._recorded).host
        if barred := await self._needed([secret for secret in self._secrets if not secret.may_go_to(host)], parts):
            raise StepError(
                f"The secret {quote(barred.name)} may be sent only to {listed(barred.hosts)}, "
                f"and not to {quote(self.masks(parts).text(host))}. {_where_hosts_are_set(barred)}",
                cause=f"secret {barred.name} is not for this host",
                retry=False,
            )
        unlisted = [secret for secret in self._secrets if not secret.hosts]
        node, plan = self._attempt.node, self._attempt.plan
        is_from_data = unlisted and not is_written(host, self._recorded["url"], node, plan)
        if is_from_data and (barred := await self._needed(unlisted, parts)):
            raise StepError(
                f"The secret {quote(barred.name)} lists no hosts, so it goes only to those written in the flow, and "
                f"{quote(self.masks(parts).text(host))} came from the run's data. {_where_hosts_are_set(barred)}",
                cause=f"secret {barred.name} is not for this host",
                retry=False,
            )
        return parts

    def masks(self, parts: Parts) -> Masks:
        """Also for the secrets of other steps, which a service may have kept."""
        written = json.dumps([self._recorded[setting] for setting in self._templates])
        masks = [
            secret.mask
            for secret in self._secrets
            if len(secret.value) >= SHORTEST_ALWAYS_MASKED or secret.stand_in in written
        ]
        if parts["url"] != self._recorded["url"] and (login := url_in(parts, self._recorded).login):
            masks.append(Mask(basic_token(login), LOGIN_STAND_IN))
        return Masks([*masks, *self._reshaped(parts)])

    def _reshaped(self, parts: Parts) -> Iterator[Mask]:
        """For what an expression has made of a secret: a part of it, another case, or other signs."""
        sent, recorded = (
            " ".join(text for _, text in texts_in([each[setting] for setting in self._templates]))
            for each in (parts, self._recorded)
        )
        for secret in sorted(self._secrets, key=lambda secret: -len(secret.value)):
            if secret.value:
                sent = sent.replace(secret.value, secret.stand_in)
        if sent == recorded:
            return
        for piece in set(_PIECE.findall(sent)).difference(_PIECE.findall(recorded)):
            if len(letters := _letters(piece)) >= SHORTEST_ALWAYS_MASKED:
                yield from (Mask(piece, each.stand_in) for each in self._secrets if letters in _letters(each.value))

    async def _needed(self, secrets: Sequence[Secret], parts: Parts) -> Secret | None:
        """One of these without which the request would differ, whatever expression reads it."""
        if not secrets or await self._filled(secrets) == parts:
            return None
        for secret in secrets[:-1]:
            if await self._filled([secret]) != parts:
                return secret
        return secrets[-1]

    async def _filled(self, withheld: Collection[Secret] = ()) -> Parts:
        values = {secret.name: secret.value for secret in self._secrets}
        values |= {secret.name: secret.stand_in for secret in withheld}
        lookup = with_secrets(self._attempt.lookup, values)
        parts = dict(self._recorded)
        for setting, template in self._templates.items():
            try:
                parts[setting] = await fill(template, lookup)
            except StepError:
                # The reason may quote the start of a value, which no mask would recognise.
                message = f"{quote(setting)} cannot be filled in with the value of a secret that it reads."
                raise StepError(f"The setting {message}", retry=False) from None
        return parts


def _letters(text: str) -> str:
    return _SIGNS.sub("", text).casefold()


def _where_hosts_are_set(secret: Secret) -> str:
    return f"Set its hosts on the Secrets page, or for a secret of the environment in {HOSTS_PREFIX}{secret.name}."
