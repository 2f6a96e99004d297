// Libraries say "use client", which means nothing here and would fill the log.
export default { build: { rolldownOptions: { checks: { moduleLevelDirective: false } } } };
