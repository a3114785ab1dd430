# Serving on CPUs. The values to edit are in settings/settings.env; docs/kubernetes.md has the steps.
resources: [base]
components: [settings]
