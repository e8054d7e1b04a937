from django.apps import AppConfig
from django.db.models.signals import pre_delete


class OperationsConfig(AppConfig):
    name = "studio.operations"

    def ready(self) -> None:
        from studio.operations.retention.files import spare_for_readers

        pre_delete.connect(spare_for_readers, sender="flows.Attachment")
