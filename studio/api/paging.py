from collections.abc import Callable
from typing import Any

from rest_framework.pagination import LimitOffsetPagination
from rest_framework.request import Request
from rest_framework.response import Response


class Paging(LimitOffsetPagination):
    default_limit = 100
    max_limit = 1000

    def window(self, request: Request, select: Callable[[int, int], tuple[int, Any]]) -> Response:
        """Pages what is no queryset. `select` takes an offset and a limit, and gives the count and the results."""
        offset, limit = self.get_offset(request), self.get_limit(request)
        assert limit
        self.request, self.offset, self.limit = request, offset, limit
        self.count, results = select(offset, limit)
        return self.get_paginated_response(results)
