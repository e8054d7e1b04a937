from django.contrib.admin import apps


class Panel(apps.AdminConfig):
    default_site = "studio.administration.site.Site"
