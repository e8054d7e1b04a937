from django.urls import path

from studio.trials.api import RunAllView, ScopeView, StepPreviewView, TrialsView

urlpatterns = [
    path("trials/", TrialsView.as_view()),
    path("run-all/", RunAllView.as_view()),
    path("scope/", ScopeView.as_view()),
    path("preview/", StepPreviewView.as_view()),
]
