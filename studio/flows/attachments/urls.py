from django.urls import path

from studio.flows.attachments.api import AttachmentCopyView, AttachmentPreviewView, AttachmentView, PreviewView

urlpatterns = [
    path("files/preview/", PreviewView.as_view()),
    path("flows/<uuid:pk>/attachments/<str:input>/", AttachmentView.as_view()),
    path("flows/<uuid:pk>/attachments/<str:input>/preview/", AttachmentPreviewView.as_view()),
    path("flows/<uuid:pk>/attachments/<str:input>/copy/", AttachmentCopyView.as_view()),
]
