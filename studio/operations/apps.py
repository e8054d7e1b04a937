from django.apps import AppConfig
from django.db.models.signals import pre_delete, pre_save


class OperationsConfig(AppConfig):
    name = "studio.operations"

    def ready(self) -> None:
        from studio.operations.retention.files import spare_for_readers

        for signal in (pre_save, pre_delete):
            signal.connect(spare_for_readers, sender="flows.Attachment")
