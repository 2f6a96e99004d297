FROM node:24-slim AS frontend
WORKDIR /app/frontend
COPY frontend/package*.json ./
RUN npm install
COPY frontend .
RUN npm run build

FROM python:3.13-slim
WORKDIR /app
COPY backend/requirements.txt backend/
RUN pip install --no-cache-dir -r backend/requirements.txt && useradd app && install -d -o app /data
COPY --chown=app backend backend
COPY --chown=app --from=frontend /app/frontend/dist frontend/dist
ENV HOST=0.0.0.0 PORT=8000 DATA_DIR=/data PYTHONUNBUFFERED=1
USER app
VOLUME /data
EXPOSE 8000
HEALTHCHECK CMD python -c "import urllib.request as r; r.urlopen('http://127.0.0.1:$PORT/api/health')"
CMD ["sh", "-c", "exec python -m uvicorn backend.main:app --host $HOST --port $PORT"]
