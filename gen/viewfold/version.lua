-- The one place that states the release. configure.ac reads it from here.
return "1.1.0"
