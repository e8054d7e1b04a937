"""Forms that hold the panel to the same rules as the API."""

from typing import TYPE_CHECKING, Any, ClassVar

from django import forms
from rest_framework import serializers

from graph.problems import Refusal
from studio.api.errors import sentences_by_field
from studio.api.requests import checked

if TYPE_CHECKING:
    ModelForm = forms.ModelForm[Any]
else:
    ModelForm = forms.ModelForm


def write_only(label: str, help_text: str) -> forms.CharField:
    widget = forms.PasswordInput({"autocomplete": "new-password", "class": "vTextField"})
    return forms.CharField(label=label, required=False, widget=widget, help_text=help_text)


class RuledForm(ModelForm):
    """Checks what was typed with the API's serializer, and applies it with the API's rules."""

    serializer: ClassVar[type[serializers.Serializer[Any]]]

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.is_new = self.instance._state.adding
        # Moving a key to another workspace would hand it to other people.
        for name in {"workspace", "flow", "kind"} & self.fields.keys():
            self.fields[name].disabled = not self.is_new

    def as_request(self, typed: dict[str, Any]) -> dict[str, Any]:
        return typed

    def apply(self, form: dict[str, Any]) -> None:
        raise NotImplementedError

    def clean(self) -> dict[str, Any]:
        if self.errors:
            return self.cleaned_data
        known = self.serializer().fields
        typed = {name: value for name, value in self.as_request(dict(self.cleaned_data)).items() if name in known}
        try:
            form = checked(self.serializer, typed, partial=not self.is_new)
            self.apply(form)
        except Refusal as refusal:
            raise forms.ValidationError(str(refusal)) from None
        except serializers.ValidationError as error:
            for name, sentences in sentences_by_field(error).items():
                self.add_error(name if name in self.fields else None, " ".join(sentences))
            return self.cleaned_data
        return self.cleaned_data | form
