"""What js/requests.js asks before it sends a form."""

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, JsonResponse
from django.middleware.csrf import get_token
from django.urls import path
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe


@login_not_required
@require_safe
@never_cache
def session(request: HttpRequest) -> JsonResponse:
    return JsonResponse({"isSignedIn": request.user.is_authenticated, "csrfToken": get_token(request)})


urlpatterns = [path("session/", session, name="session")]
