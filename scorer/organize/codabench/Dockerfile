# An image for the scoring program, which carries all of its code but NumPy.
#
#   docker build -t YOUR-ACCOUNT/score-submission .
#   docker push YOUR-ACCOUNT/score-submission
#   score-submission bundle --docker-image YOUR-ACCOUNT/score-submission --out bundle.zip
FROM python:3.12-slim
RUN pip install --no-cache-dir "numpy>=1.26,<3"
