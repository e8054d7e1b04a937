from studio.flows.models.attachment import Attachment
from studio.flows.models.flow import Flow, FlowVersion, name_of

__all__ = ["Attachment", "Flow", "FlowVersion", "name_of"]
